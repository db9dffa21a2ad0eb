package kafka

// dispatch handles a decoded call.
func (c *call) dispatch() { c.api.handle(c) }
