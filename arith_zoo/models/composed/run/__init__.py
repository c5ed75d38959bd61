"""Running a program as a list of instructions, in the solver and in Keras."""
