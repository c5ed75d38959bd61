"""Problems as users write them: expressions and files, and their answers."""
