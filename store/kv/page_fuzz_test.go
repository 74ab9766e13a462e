package kv_test

import (
	"testing"

	"github.com/souk-gateway/souk/store/kv"
	"github.com/souk-gateway/souk/store/storetest"
)

func cursorOf(collection, position string) string {
	window, _ := kv.NewWindow(collection, 1, nil)
	return *kv.NewPage(window, 1, []int{0}, func(int) string { return position }).PageInfo.EndCursor()
}

// FuzzCursor tries its input both as a position and as a client's cursor.
func FuzzCursor(f *testing.F) {
	for _, seed := range []string{"", "\x00\xff", cursorOf("posts", "a"), cursorOf("posts", "a") + "\n", cursorOf("likes", "a")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		switch window, err := kv.NewWindow("posts", 1, &text); {
		case err != nil && !storetest.IsRefusal(err):
			t.Errorf("got %v", err)
		case err == nil && cursorOf("posts", window.After) != text:
			t.Errorf("accepted a cursor that no page gives, for %q", window.After)
		}
		if text == "" {
			return
		}
		cursor := cursorOf("posts", text)
		if window, err := kv.NewWindow("posts", 1, &cursor); err != nil || window.After != text {
			t.Errorf("came back as %q, %v", window.After, err)
		}
		if _, err := kv.NewWindow("likes", 1, &cursor); err == nil {
			t.Error("another collection accepted it")
		}
	})
}
