package wire

// AppendLatest adds to a list, and drops its oldest so that it has at most limit.
func AppendLatest[T any](list []T, latest T, limit int) []T {
	return append(list[max(0, len(list)+1-limit):], latest)
}
