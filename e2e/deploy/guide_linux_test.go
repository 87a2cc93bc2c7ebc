package deploy

import (
	"path/filepath"

	"mintage.dev/mintage/e2e/page"
	"mintage.dev/mintage/internal/testenv"
)

// blocksOf returns the commands of a guide.
func (s *site) blocksOf(guide string) []page.Block {
	s.t.Helper()
	blocks, err := page.Blocks(s.Read(filepath.Join(testenv.Root(s.t), "docs", guide)))
	if err != nil {
		s.t.Fatal(err)
	}
	return blocks
}

// remote is the Git repository to which a guide's reader pushes.
func (s *site) remote() string { return filepath.Join(s.Home, "remote.git") }

// reader returns an empty folder, with the URL of an empty remote in REPO.
func (s *site) reader() *testenv.Workspace {
	s.t.Helper()
	s.Run("git", "init", "--bare", s.remote())
	return s.In(s.t.TempDir()).WithEnv("REPO=file://" + s.remote())
}

func (s *site) follow(reader *testenv.Workspace, blocks []page.Block) {
	s.t.Helper()
	if err := page.Run(s.t, reader, blocks); err != nil {
		s.t.Fatalf("the guide's line %v", err)
	}
}
