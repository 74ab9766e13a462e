// Package words compares text as people type it, in any script.
package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var caseFolder = cases.Fold()

// unspaced lists the scripts that put no spaces between words, so that any character may start one.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// Fold removes the differences of letter case, character width, composition and spacing.
func Fold(text string) string {
	folded := norm.NFKC.String(caseFolder.String(norm.NFKC.String(text)))
	folded = strings.ReplaceAll(folded, "i\u0307", "i") // the Turkish İ folds to an i with a second dot
	if folded = strings.Join(strings.Fields(folded), " "); folded == text {
		return text // shares its bytes
	}
	return folded
}

// Text is prepared for having its words matched.
type Text struct {
	Folded string
	// openings has the bits of every word's opening, and rules most prefixes out without a look at the text.
	openings uint64
}

// NewText prepares a text.
func NewText(text string) Text {
	t := Text{Folded: Fold(text)}
	for at := range t.Folded {
		if startsWord(t.Folded, at) {
			t.openings |= opening(t.Folded[at:])
		}
	}
	return t
}

// Prefix is the beginning of a word, and perhaps of those that follow it.
type Prefix struct {
	folded  string
	opening uint64
}

// NewPrefix prepares a prefix.
func NewPrefix(prefix string) Prefix {
	folded := Fold(prefix)
	return Prefix{folded: folded, opening: opening(folded)}
}

// Index returns where in the folded text the first word starts that has the prefix, or -1.
func (t Text) Index(prefix Prefix) int {
	if t.openings&prefix.opening != prefix.opening {
		return -1
	}
	for from := 0; from < len(t.Folded); from++ {
		offset := strings.Index(t.Folded[from:], prefix.folded)
		if offset < 0 {
			break
		}
		if from += offset; startsWord(t.Folded, from) {
			return from
		}
	}
	return -1
}

// opening hashes the first one, two and three characters of a text to a bit each.
func opening(text string) (bits uint64) {
	const multiplier = 0x9E3779B97F4A7C15
	var hash, taken uint64
	for _, r := range text {
		hash = (hash + uint64(r)) * multiplier
		bits |= 1 << (hash >> 58)
		if taken++; taken == 3 {
			break
		}
	}
	return bits
}

func startsWord(text string, at int) bool {
	if at == 0 {
		return true
	}
	before, _ := utf8.DecodeLastRuneInString(text[:at])
	r, _ := utf8.DecodeRuneInString(text[at:])
	if !unicode.IsLetter(before) && !unicode.IsNumber(before) && !unicode.IsMark(before) {
		return r != ' '
	}
	return max(before, r) >= utf8.RuneSelf && !unicode.IsMark(r) && (unicode.In(r, unspaced...) || unicode.In(before, unspaced...))
}
