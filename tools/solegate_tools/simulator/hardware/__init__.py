"""The hardware around a unit, faked at its wire protocol, for the tests and the benchmarks."""
