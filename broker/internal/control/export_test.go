package control

import "reflect"

// Bodies returns the types of each route's request and response, by pattern.
func Bodies() map[string][2]reflect.Type {
	bodies := map[string][2]reflect.Type{}
	for _, r := range routes() {
		bodies[r.pattern] = [2]reflect.Type{r.in, r.out}
	}
	return bodies
}
