// Package franzgo runs franz-go's own integration tests against Rivulet,
// straight from the module cache.
package franzgo
