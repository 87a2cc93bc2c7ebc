package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// quotedCommand finds a command of ours in double quotes or backticks, after any pipe and before any redirection.
var quotedCommand = regexp.MustCompile("[\"`](?:[^\"`]*\\| )?mintage ([^\"`<]+)[^\"`]*[\"`]")

// A message may leave a word in capitals for the user to fill in, but must not leave an argument out.
func TestEveryCommandThatAMessageSpellsIsComplete(t *testing.T) {
	found := 0
	eachMessage(t, func(at token.Position, text string) {
		for _, match := range quotedCommand.FindAllStringSubmatch(text, -1) {
			found++
			if err := checkUsage(strings.Fields(match[1])); err != nil {
				t.Errorf("%s: mintage %s: %v", at, match[1], err)
			}
		}
	})
	if found < 20 {
		t.Errorf("found only %d commands", found)
	}
}

func checkUsage(words []string) error {
	root := (&app{}).rootCommand()
	markUsageErrors(root)
	cmd, args, err := root.Find(words)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	if err := cmd.ParseFlags(args); err != nil {
		return err
	}
	if args = cmd.Flags().Args(); cmd.HasSubCommands() && len(args) > 0 {
		return unknownCommand(cmd, args[0])
	}
	return cmd.ValidateArgs(args)
}

// eachMessage visits the program's string literals, less its help, which names commands in passing.
func eachMessage(t *testing.T, visit func(token.Position, string)) {
	files := token.NewFileSet()
	inspect := func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.KeyValueExpr:
			key, ok := n.Key.(*ast.Ident)
			return !ok || key.Name != "Long"
		case *ast.BasicLit:
			if text, err := strconv.Unquote(n.Value); err == nil {
				visit(files.Position(n.Pos()), text)
			}
		}
		return true
	}
	for _, folder := range []string{"..", "../../generators"} {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
			if err == nil {
				ast.Inspect(file, inspect)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
