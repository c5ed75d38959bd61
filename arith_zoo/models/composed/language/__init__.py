"""Reading a program: the part of Python that is allowed, and the arithmetic that it is linked with."""
