package ledger

import (
	"slices"
)

// This file uses slices as small sets.

func without[T comparable](list []T, member T) []T {
	if i := slices.Index(list, member); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}

func setMember[T comparable](list *[]T, one T, isMember bool) {
	if !isMember {
		*list = without(*list, one)
	} else if !slices.Contains(*list, one) {
		*list = append(*list, one)
	}
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
