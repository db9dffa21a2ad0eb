// Package securitytest holds the tests that cut across the front doors: who can
// log in, what each permission allows, TLS, and the guards against browsers.
package securitytest
