"""The rules for functions of one variable, on which all the others build."""
