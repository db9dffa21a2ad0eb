// Package console_test does real tasks in the console, in headless Chromium.
package console_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

const patience = time.Minute

var (
	chromium = flag.String("chromium", "", "the browser's program, if it is not in a usual place")
	// browser is the one process in which every test opens its tab.
	browser context.Context
)

func TestMain(m *testing.M) {
	flag.Parse()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.StartTimeout(patience))
	if *chromium != "" {
		options = append(options, chromedp.ExecPath(*chromium))
	}
	// Chromium has no sandbox for root.
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	defer stop()
	browser, _ = chromedp.NewContext(allocator)
	if err := chromedp.Do(browser); err != nil {
		stop()
		fmt.Fprintln(os.Stderr, "these tests need Chromium:", err)
		os.Exit(1)
	}
	m.Run()
}

// tab is a user at the console. Any script error in it fails the test.
type tab struct {
	t   *testing.T
	ctx context.Context
}

func open(t *testing.T, address string) tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser, chromedp.WithNewBrowserContext())
	var mu sync.Mutex
	var problems []string
	err := chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			details, _ := json.Marshal(e.ExceptionDetails)
			problems = append(problems, string(details))
		case *log.EventEntryAdded:
			// A refusal is an answer that pages expect, and a missing file is not.
			if refusal := e.Entry.Source == "network" && !strings.Contains(e.Entry.URL, "/assets/"); e.Entry.Level == "error" && !refusal {
				problems = append(problems, e.Entry.Text+" "+e.Entry.URL)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		mu.Lock()
		defer mu.Unlock()
		for _, problem := range problems {
			t.Error("the browser reported:", problem)
		}
	})
	check(t, err)
	p := tab{t, ctx}
	p.do(chromedp.EmulateViewport(1280, 860), chromedp.Navigate(address))
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run[T any](p tab, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, 2*patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	check(p.t, err)
	return result
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	run(p, chromedp.Steps(steps...))
}

// await waits for a script to give something truthy. In it, args are the
// arguments, and all(selector) finds what a user can reach: while a dialog is
// open, only what is in that.
func await[T any](p tab, script string, args ...any) T {
	p.t.Helper()
	encoded, err := json.Marshal(args)
	check(p.t, err)
	return run(p, chromedp.Evaluate[T](fmt.Sprintf(`(async (args) => {
		const scope = () => document.querySelector("dialog[open]") ?? document.body;
		const all = (selector) => [...scope().querySelectorAll(selector)].filter((node) => node.checkVisibility());
		for (const end = Date.now() + %d; Date.now() < end; await new Promise((wake) => setTimeout(wake, 20))) {
			const result = (%s);
			if (result) return result;
		}
		throw new Error("gave up on " + JSON.stringify(args) + "; the page says:\n" + scope().innerText);
	})(%s)`, patience.Milliseconds(), script, encoded), chromedp.EvalAwaitPromise))
}

// see waits for each text to be in an element that matches the selector.
func (p tab) see(selector string, texts ...string) {
	p.t.Helper()
	await[bool](p, `args[1].every((text) => all(args[0]).some((node) => node.innerText.includes(text)))`, selector, texts)
}

func (p tab) count(selector string, want int) {
	p.t.Helper()
	await[bool](p, `all(args[0]).length === args[1]`, selector, want)
}

func (p tab) text(selector string) string {
	p.t.Helper()
	return await[string](p, `all(args[0])[0]?.innerText`, selector)
}

// press uses, by keyboard, the last control that has a title.
func (p tab) press(title string) {
	p.t.Helper()
	await[bool](p, `all("a, button:enabled, summary").filter((node) => (node.ariaLabel ?? node.innerText.trim()) === args[0]).slice(-1).some((node) => !node.focus())`, title)
	p.keys("\r")
}

// submit presses a dialog's button, and waits for it to close.
func (p tab) submit(title string) {
	p.t.Helper()
	p.press(title)
	await[bool](p, `scope() === document.body`, "the dialog to close")
}

func (p tab) keys(keys string, modifiers ...chromedp.KeyOption) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys, modifiers...))
}

// enter replaces a field's text, as pasting would, or chooses an option.
func (p tab) enter(name, value string) {
	p.t.Helper()
	await[bool](p, `all("input, select, textarea").filter((node) => node.name === args[0] || node.ariaLabel === args[0]).some((node) => {
		node.focus();
		node.value = args[1];
		return node.dispatchEvent(new Event("input", { bubbles: true }));
	})`, name, value)
}

// visit goes to a page, and waits until the one before it has gone.
func (p tab) visit(fragment string) {
	p.t.Helper()
	await[bool](p, `location.hash === args[0] || await new Promise((done) => {
		addEventListener("hashchange", () => done(true), { once: true });
		location.hash = args[0];
	})`, fragment)
}
