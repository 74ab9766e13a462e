package auth_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/souk-gateway/souk/internal/auth"
)

func TestRacersGetOnePrivateSecret(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	secrets := make([][]byte, 16)
	var racers sync.WaitGroup
	for i := range secrets {
		racers.Go(func() {
			var err error
			if secrets[i], err = auth.LoadOrCreateSecret(dir); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	for _, got := range secrets {
		if len(got) < 32 || !bytes.Equal(got, secrets[0]) {
			t.Fatalf("got %q and %q", secrets[0], got)
		}
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
	for _, path := range []string{dir, filepath.Join(dir, auth.SecretFile)} {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
	if other, err := auth.LoadOrCreateSecret(t.TempDir()); err != nil || bytes.Equal(other, secrets[0]) {
		t.Errorf("another folder got %q, %v", other, err)
	}
}

func TestDamagedSecretIsReportedNotReplaced(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, auth.SecretFile)
	if err := os.WriteFile(path, []byte("cut off"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := auth.LoadOrCreateSecret(dir); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want an error that names the file", err)
	}
}
