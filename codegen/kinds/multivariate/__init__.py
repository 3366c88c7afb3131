"""From a potential that is not separable to its module."""
