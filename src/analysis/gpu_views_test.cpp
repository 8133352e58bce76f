// The views of GPU work, on captures made by hand.
