package bench

import (
	"fmt"
	"strings"
	"testing"

	"mintage.dev/mintage/internal/testenv"
)

// BenchmarkForeignJSON renders a package beside a large file that holds no resource.
func BenchmarkForeignJSON(b *testing.B) {
	const panel, megabytes = `{"id":1,"type":"graph","targets":[{"expr":"up","step":15}]},`, 40
	w := testenv.NewWorkspace(b)
	w.Write("mintage.yaml", configHeader+configMapGenerators(1))
	w.Write("app.yaml", deployment(0, 0))
	w.Write("dashboard.json", `{"panels":[`+strings.Repeat(panel, scaled(megabytes*1_000_000/len(panel)))+"{}]}")
	c, output := measure(b, w.Command("mintage", "render"))
	rewritten(b, output, 1, 1)
	sizeAtMost(fmt.Sprintf("a JSON file of %d MB that holds no resource, peak memory", megabytes), c.peak, 7*megabytes)
}

func BenchmarkImage(b *testing.B) {
	var size int64
	_, err := fmt.Sscan(testenv.NewWorkspace(b).Run("podman", "image", "inspect", "--format={{.Size}}", testenv.Image(b)), &size)
	check(b, err)
	sizeAtMost("the image without sops, unpacked", size, 25)
}
