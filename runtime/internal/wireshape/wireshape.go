// Package wireshape is for the tests which hold that what goes between two releases keeps its form.
package wireshape

import (
	"crypto/sha256"
	"fmt"
	"reflect"
)

// Digest changes with the name, tag or type of any field that is sent of some values.
func Digest(values ...any) string {
	shapes := sha256.New()
	for _, value := range values {
		shapes.Write([]byte(shapeOf(reflect.TypeOf(value))))
	}
	return fmt.Sprintf("%.8x", shapes.Sum(nil))
}

func shapeOf(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Struct:
		var fields []string
		for field := range t.Fields() {
			if field.IsExported() || field.Anonymous {
				fields = append(fields, field.Name+" "+field.Tag.Get("json")+" "+shapeOf(field.Type))
			}
		}
		return t.Name() + fmt.Sprint(fields)
	case reflect.Slice, reflect.Map, reflect.Pointer:
		return t.Kind().String() + " of " + shapeOf(t.Elem())
	}
	return t.Kind().String()
}
