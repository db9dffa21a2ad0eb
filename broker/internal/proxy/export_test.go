package proxy

// TakeTurns takes every turn to unpack batches, until release.
func (p *Proxy) TakeTurns() (release func()) {
	p.unpacking.TryAcquire(maxUnpacking)
	return func() { p.unpacking.Release(maxUnpacking) }
}
