"""The six matchers of Uhl and Wild (2008), and a seventh on the creases."""
