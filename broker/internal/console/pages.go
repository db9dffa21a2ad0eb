package console

import (
	"embed"
	"net/http"
)

//go:embed assets
var assets embed.FS

// policy allows only the broker's own files, and makes the browser refuse to
// turn any string into markup or script.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// MountPages adds the console's files to mux. They hold no data and include the
// form for signing in, so they need no login. Every page is a fragment of "/".
func MountPages(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, "assets/console.html") })
	for _, pattern := range []string{"GET /assets/{file}", "GET /assets/{folder}/{file}"} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, r.URL.Path) })
	}
}

func serveFile(w http.ResponseWriter, r *http.Request, name string) {
	header := w.Header()
	header.Set("Content-Security-Policy", policy)
	// A site that opened the console keeps no handle by which to steer it.
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-cache")
	http.ServeFileFS(w, r, assets, name)
}
