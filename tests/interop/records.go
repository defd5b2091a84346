// The lines of a file, and the RFC 8785 JSON that they are hashed in.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/mod/sumdb/tlog"
)

type record struct {
	Seq              int64
	Type, Hash, Salt string
	PrevHash         string `json:"prev_hash"`
	Leaf             []byte
	Detail           json.RawMessage // nil if withheld
	Proof            []tlog.Hash
}

func (r record) hasDetail() bool { return r.Detail != nil && string(r.Detail) != "null" }

func (r record) listed() (seqs []int64) {
	var detail struct{ Records [][2]int64 }
	check(json.Unmarshal(r.Detail, &detail))
	for _, span := range detail.Records {
		for seq := span[0]; seq <= span[1]; seq++ {
			seqs = append(seqs, seq)
		}
	}
	return seqs
}

func parseFile(text string) (records []record, signed checkpoint) {
	lines := regexp.MustCompile(`\S.*`).FindAllString(strings.TrimPrefix(text, "\ufeff"), -1)
	require(len(lines) > 1, "the file has no records")
	var last map[string]string
	check(json.Unmarshal(canonical([]byte(lines[len(lines)-1])), &last))
	require(len(last) == 1, "the last line is no checkpoint")
	signed = openCheckpoint(last["checkpoint"])
	for _, line := range lines[:len(lines)-1] {
		records = append(records, parseRecord(canonical([]byte(line)), signed.origin))
	}
	return records, signed
}

func parseRecord(line []byte, origin string) (r record) {
	var shown, leaf map[string]any
	check(json.Unmarshal(line, &r))
	check(json.Unmarshal(line, &shown))
	check(json.Unmarshal(r.Leaf, &leaf))
	hash := tlog.RecordHash(r.Leaf)
	require(bytes.Equal(canonical(r.Leaf), r.Leaf) && len(leaf) == 10 && leaf["v"] == 1.0, "a bad leaf in record", r.Seq)
	require(r.Hash == fmt.Sprintf("%x", hash[:]), "a wrong hash in record", r.Seq)
	require(origin == fmt.Sprint("countersign/", leaf["tenant"]), "another tenant in record", r.Seq)
	require(!r.hasDetail() || leaf["detail_digest"] == digest(r.Salt+string(r.Detail)), "a wrong detail in record", r.Seq)
	for _, name := range strings.Fields("seq time type actor run_id tool prev_hash") {
		value, isShown := shown[name]
		require(isShown && value == leaf[name], "a wrong", name, "in record", r.Seq)
		delete(shown, name)
	}
	for _, name := range strings.Fields("leaf hash detail salt proof") {
		delete(shown, name)
	}
	require(len(shown) == 0, "an unknown field in record", r.Seq)
	return r
}

func canonical(text []byte) []byte {
	require(json.Valid(text) && utf8.Valid(text), "not JSON in UTF-8")
	return []byte(nextValue(json.NewDecoder(bytes.NewReader(text))))
}

func nextValue(decoder *json.Decoder) string {
	token, parts := must(decoder.Token()), []string{}
	switch token {
	case json.Delim('['):
		for decoder.More() {
			parts = append(parts, nextValue(decoder))
		}
		must(decoder.Token())
		return "[" + strings.Join(parts, ",") + "]"
	case json.Delim('{'):
		members, order := map[string]string{}, []string{}
		for decoder.More() {
			name := must(decoder.Token()).(string)
			units := strings.Trim(fmt.Sprintf("%04x", utf16.Encode([]rune(name))), "[]") // names sort by UTF-16
			require(members[units] == "", "two fields are named", name)
			members[units], order = quote(name)+":"+nextValue(decoder), append(order, units)
		}
		must(decoder.Token())
		sort.Strings(order)
		for _, units := range order {
			parts = append(parts, members[units])
		}
		return "{" + strings.Join(parts, ",") + "}"
	case 0.0: // Go would keep the sign of -0. It writes all other numbers as ECMAScript does.
		return "0"
	}
	if text, isText := token.(string); isText {
		return quote(text)
	}
	return string(must(json.Marshal(token)))
}

// Go's encoder escapes more than RFC 8785 allows.
func quote(text string) string {
	quoted := []byte{'"'}
	for _, each := range []byte(text) {
		if at := strings.IndexByte("\"\\\b\f\n\r\t", each); at >= 0 {
			quoted = append(quoted, '\\', `"\bfnrt`[at])
		} else if each < ' ' {
			quoted = fmt.Appendf(quoted, `\u%04x`, each)
		} else {
			quoted = append(quoted, each)
		}
	}
	return string(quoted) + `"`
}
