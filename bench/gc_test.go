package bench

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"mintage.dev/mintage/internal/cluster"
	"mintage.dev/mintage/internal/cluster/gc"
	"mintage.dev/mintage/internal/naming"
	"mintage.dev/mintage/internal/testenv"
)

// BenchmarkGC plans a collection in a cluster where each Deployment has three
// generations of a ConfigMap and two of a Secret, and uses one of each.
func BenchmarkGC(b *testing.B) {
	workloads := scaled(1000)
	kubeconfig := testenv.ControlPlane(b)
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	check(b, err)
	config.QPS = -1
	kube, err := kubernetes.NewForConfig(config)
	check(b, err)

	names := make([]string, workloads)
	for i := range names {
		names[i] = fmt.Sprint("app-", i)
	}
	check(b, cluster.Each(names, func(name string) error { return createApp(b, kube, name) }))
	awaitReplicaSets(b, kube, workloads)

	w := testenv.NewWorkspace(b).WithEnv("KUBECONFIG=" + kubeconfig)
	ours, peer := alternate(3, func() cost {
		c, output := measure(b, w.Command("kubectl-mintage", "gc", "--orphans", "--output=json"))
		var plan gc.Result
		check(b, json.Unmarshal([]byte(output), &plan))
		if plan.Count(gc.Keep) != 2*workloads || plan.Count(gc.Mark) != 3*workloads {
			b.Fatalf("the plan keeps %d and marks %d", plan.Count(gc.Keep), plan.Count(gc.Mark))
		}
		return c
	}, func() cost {
		c, output := measure(b, w.Command("kubectl", "get", "configmaps,secrets,deployments", "--output=json"))
		if n := strings.Count(output, `"uid"`); n < 6*workloads {
			b.Fatalf("kubectl listed %d objects", n)
		}
		return c
	})
	work := fmt.Sprintf("gc plans %d generations of %d workloads", 5*workloads, workloads)
	row{work, "kubectl get -o json", ours.wall, peer.wall}.atMost(3)
	sizeAtMost(work, ours.peak, 200)
}

func createApp(b *testing.B, kube *kubernetes.Clientset, name string) error {
	var configMap, secret string
	for generation := range 5 {
		value := fmt.Sprint(name, generation, strings.Repeat("setting = value\n", 64))
		var err error
		if generation < 3 {
			object := &corev1.ConfigMap{Data: map[string]string{"key": value}}
			object.ObjectMeta = generatedMeta(name, naming.Content{Kind: naming.ConfigMap, Data: object.Data})
			configMap = object.Name
			_, err = kube.CoreV1().ConfigMaps("default").Create(b.Context(), object, metav1.CreateOptions{})
		} else {
			object := &corev1.Secret{StringData: map[string]string{"key": value}}
			object.ObjectMeta = generatedMeta(name, naming.Content{Kind: naming.Secret, StringData: object.StringData})
			secret = object.Name
			_, err = kube.CoreV1().Secrets("default").Create(b.Context(), object, metav1.CreateOptions{})
		}
		if err != nil {
			return err
		}
	}
	labels := map[string]string{"app": name}
	_, err := kube.AppsV1().Deployments("default").Create(b.Context(), &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
				Containers: []corev1.Container{{Name: "app", Image: "app", EnvFrom: []corev1.EnvFromSource{
					{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: configMap}}},
					{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: secret}}},
				}}},
			}},
		},
	}, metav1.CreateOptions{})
	return err
}

func generatedMeta(plain string, content naming.Content) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:        plain + "-" + content.Hash(),
		Labels:      map[string]string{naming.LabelGenerated: "true"},
		Annotations: map[string]string{naming.AnnotationHash: content.Hash()},
	}
}

// awaitReplicaSets waits for what gc has to read too, though its peer doesn't.
func awaitReplicaSets(b *testing.B, kube *kubernetes.Clientset, want int) {
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Second) {
		list, err := kube.AppsV1().ReplicaSets("default").List(b.Context(), metav1.ListOptions{Limit: 1})
		check(b, err)
		if rest := list.RemainingItemCount; rest != nil && int(*rest)+1 == want {
			return
		}
	}
	b.Fatal("the controller manager has not made the ReplicaSets")
}
