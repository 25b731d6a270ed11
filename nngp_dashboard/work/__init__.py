"""Share one process among visitors: remember results, queue long jobs, let quick ones go first."""
