# Tests of the milestone markers.
