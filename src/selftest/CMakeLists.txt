# The program whose known work the driver self-test records.
