"""The framework wrappers, with the module and argument names of AAP's own Python package."""
