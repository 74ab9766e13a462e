package importer

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress is a bar that may be invisible. A failure to draw it is no reason to stop an import.
type progress struct{ bar *progressbar.ProgressBar }

func newProgress(terminal io.Writer, label string, total int64) progress {
	if terminal == nil || total == 0 {
		return progress{}
	}
	return progress{progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(terminal),
		progressbar.OptionSetDescription(label),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
	)}
}

func (p progress) add(n int) {
	if p.bar != nil {
		_ = p.bar.Add(n)
	}
}

// Write counts bytes as they are read.
func (p progress) Write(b []byte) (int, error) {
	p.add(len(b))
	return len(b), nil
}

func (p progress) close() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
