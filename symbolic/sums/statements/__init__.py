"""The laws that are about no declaration. None is trusted: a theorem holds what it states."""
