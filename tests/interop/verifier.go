// A second verifier, written from docs/audit-format.md. Signatures, trees and proofs are left to Go's sumdb packages,
// and commit signatures to git. It prints how many things it accepted, or exits 1 with the cause.
//
//	verifier KEYS export FILE [EARLIER_CHECKPOINT...]
//	verifier KEYS proofs EXPORT ANSWERS   (a JSON list of the routes' answers, each with its seq or old_size)
//	verifier KEYS bundle FILE
//	verifier KEYS receipt COMMIT          (in a clone)
package main

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"sort"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

var keys []string

type checkpoint struct {
	origin string
	tlog.Tree
}

func require(holds bool, cause ...any) {
	if !holds {
		fmt.Fprintln(os.Stderr, cause...)
		os.Exit(1)
	}
}

func check(err error) { require(err == nil, err) }

func must[T any](value T, err error) T {
	check(err)
	return value
}

func read(path string) string { return string(must(os.ReadFile(path))) }

func git(arguments ...string) string { return string(must(exec.Command("git", arguments...).Output())) }

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func openCheckpoint(text string) checkpoint {
	var verifiers []note.Verifier
	for _, key := range keys {
		if verifier := must(note.NewVerifier(key)); strings.HasPrefix(text, verifier.Name()+"\n") {
			verifiers = append(verifiers, verifier)
		}
	}
	lines := strings.Split(must(note.Open([]byte(text), note.VerifierList(verifiers...))).Text, "\n")
	require(len(lines) > 3, "a checkpoint has three lines")
	size, root := must(strconv.ParseInt(lines[1], 10, 64)), must(tlog.ParseHash(lines[2]))
	return checkpoint{lines[0], tlog.Tree{N: size, Hash: root}}
}

// A log is a whole tree, in tlog's order of storage.
type log struct {
	origin string
	size   int64
	stored []tlog.Hash
}

func (l *log) ReadHashes(indexes []int64) (hashes []tlog.Hash, _ error) {
	for _, index := range indexes {
		hashes = append(hashes, l.stored[index])
	}
	return hashes, nil
}

func (l *log) root(size int64) tlog.Hash {
	require(size <= l.size, "the log is shorter than", size)
	return must(tlog.TreeHash(size, l))
}

func (l *log) requirePrefix(signed checkpoint) {
	require(signed.origin == l.origin && signed.Hash == l.root(signed.N), "another root was signed for", signed.N)
}

// erasures gives, for each record that was erased, the last record that says so.
func erasures(records []record) map[int64]int64 {
	by := map[int64]int64{}
	for _, each := range records {
		if each.Type == "audit:erase" {
			for _, seq := range each.listed() {
				by[seq] = each.Seq
			}
		}
	}
	return by
}

func verifyExport(text string) *log {
	records, signed := parseFile(text)
	whole, previous, erasedBy := &log{origin: signed.origin}, tlog.Hash{}, erasures(records)
	for _, each := range records {
		require(each.Seq == whole.size+1, "a gap before record", each.Seq)
		require(each.Proof == nil && each.Detail != nil, "a proof or a withheld detail in record", each.Seq)
		require(each.PrevHash == fmt.Sprintf("%x", previous[:]), "the chain breaks at record", each.Seq)
		require(each.hasDetail() || erasedBy[each.Seq] > each.Seq, "no erasure lists record", each.Seq)
		whole.stored = append(whole.stored, must(tlog.StoredHashes(whole.size, each.Leaf, whole))...)
		whole.size, previous = each.Seq, tlog.RecordHash(each.Leaf)
	}
	require(whole.size == signed.N, "the checkpoint is for", signed.N, "records")
	whole.requirePrefix(signed)
	return whole
}

func verifyProofs(whole *log, text string) int {
	var answers []struct {
		Seq, Size  int64
		OldSize    int64 `json:"old_size"`
		Proof      []tlog.Hash
		Checkpoint *string
	}
	check(json.Unmarshal([]byte(text), &answers))
	for _, each := range answers {
		root := whole.root(each.Size)
		if each.Checkpoint != nil {
			require(openCheckpoint(*each.Checkpoint).Hash == root, "another root was signed for", each.Size)
		}
		if each.Seq > 0 {
			leafHash := whole.stored[tlog.StoredHashIndex(0, each.Seq-1)]
			check(tlog.CheckRecord(each.Proof, each.Size, root, each.Seq-1, leafHash))
		} else {
			check(tlog.CheckTree(each.Proof, each.Size, root, each.OldSize, whole.root(each.OldSize)))
		}
	}
	return len(answers)
}

// verifyExtract does what bundles and receipts share.
func verifyExtract(text, lastType string) (others []record, last record) {
	records, signed := parseFile(text)
	var seqs []int64
	for _, each := range records {
		check(tlog.CheckRecord(each.Proof, signed.N, signed.Hash, each.Seq-1, tlog.RecordHash(each.Leaf)))
		seqs = append(seqs, each.Seq)
	}
	others, last = records[:len(records)-1], records[len(records)-1]
	require(last.Type == lastType && last.hasDetail(), "the last record is no", lastType)
	require(fmt.Sprint(last.listed()) == fmt.Sprint(seqs[:len(others)]), "the last record lists other records")
	return others, last
}

func verifyBundle(text string) int {
	others, _ := verifyExtract(text, "audit:bundle")
	erasedBy := erasures(others)
	for _, each := range others {
		require(each.hasDetail() || erasedBy[each.Seq] > each.Seq, "no erasure lists record", each.Seq)
	}
	return len(others) + 1
}

func diffHash(commit string) string {
	fields := strings.Split(git("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--root",
		"--no-commit-id", "--ignore-submodules=none", commit), "\x00")
	var entries []string
	for i := 0; i+1 < len(fields); i += 2 {
		modesAndIDs := strings.Fields(strings.TrimPrefix(fields[i], ":"))[:4]
		entries = append(entries, strings.Join(modesAndIDs, " ")+"\x00"+fields[i+1]+"\x00")
	}
	path := func(i int) string { return strings.Split(entries[i], "\x00")[1] }
	sort.Slice(entries, func(i, j int) bool { return path(i) < path(j) })
	return digest(strings.Join(entries, ""))
}

func isSigned(commit string) bool {
	signers := must(os.CreateTemp("", "signers"))
	defer os.Remove(signers.Name())
	for _, key := range keys {
		public := must(base64.StdEncoding.DecodeString(strings.SplitN(key, "+", 3)[2]))[1:]
		blob := append([]byte("\x00\x00\x00\x0bssh-ed25519\x00\x00\x00\x20"), public...)
		must(fmt.Fprintln(signers, "countersign ssh-ed25519", base64.StdEncoding.EncodeToString(blob)))
	}
	return exec.Command("git", "-c", "gpg.ssh.allowedSignersFile="+signers.Name(), "verify-commit", commit).Run() == nil
}

func verifyReceipt(commit string) int {
	others, last := verifyExtract(git("notes", "--ref=countersign", "show", commit), "change:receipt")
	for _, each := range others {
		require(each.Detail == nil, "a receipt shows the detail of record", each.Seq)
	}
	var detail map[string]any
	check(json.Unmarshal(last.Detail, &detail))
	require(detail["commit"] == commit, "the receipt is for", detail["commit"])
	require(detail["diff_hash"] == diffHash(commit), "the diff is another")
	require(isSigned(commit), "none of the keys signed the commit")
	return len(others) + 1
}

func main() {
	require(len(os.Args) > 3, "usage: verifier KEYS export|proofs|bundle|receipt ARGUMENT...")
	check(os.Setenv("GIT_NO_REPLACE_OBJECTS", "1"))
	keys = strings.Fields(read(os.Args[1]))
	switch kind, first, rest := os.Args[2], os.Args[3], os.Args[4:]; kind {
	case "export":
		whole := verifyExport(read(first))
		for _, path := range rest {
			whole.requirePrefix(openCheckpoint(read(path)))
		}
		fmt.Println(whole.size)
	case "proofs":
		fmt.Println(verifyProofs(verifyExport(read(first)), read(rest[0])))
	case "bundle":
		fmt.Println(verifyBundle(read(first)))
	case "receipt":
		fmt.Println(verifyReceipt(first))
	default:
		require(false, "unknown kind:", kind)
	}
}
