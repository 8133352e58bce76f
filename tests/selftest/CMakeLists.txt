# Tests of the driver self-test.
