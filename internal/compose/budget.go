package compose

import (
	"context"
	"errors"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxOutput = 1 << 20
	maxTime   = 10 * time.Second

	// Templates that call each other, and the nodes within one, together bound the stack.
	maxDepth   = 100
	maxNesting = 1000

	// Work is counted in the bytes that functions take and give. The rest is priced
	// so that a million steps, or some thousands of reads, use it up.
	maxValue = 4 << 20
	maxWork  = 256 << 20
	itemCost = 64
	stepCost = 256
	readCost = 16 << 10
)

var (
	errTooLarge = told{errors.New("a value is over the limit of 4 MiB; make it smaller")}
	errTooLong  = told{errors.New("it takes too many steps; check its loops")}
)

// budget counts a run's work.
type budget struct {
	ctx   context.Context
	spent int
}

func (b *budget) spend(work int) error {
	if b.spent += work; b.spent > maxWork {
		return errTooLong
	}
	return b.ctx.Err()
}

// bounded returns a function that pays for its arguments and its result. It fails
// by a panic, which text/template turns into the call's error.
func (b *budget) bounded(name string, function any) any {
	pay := func(size int) {
		if size > maxValue {
			panic(errTooLarge)
		} else if err := b.spend(size); err != nil {
			panic(err)
		}
	}
	f := reflect.ValueOf(function)
	return reflect.MakeFunc(f.Type(), func(args []reflect.Value) (results []reflect.Value) {
		for _, arg := range args {
			pay(sizeOf(arg, maxValue))
		}
		if spellsOutNothing(name, args) {
			panic(errNoValue)
		}
		pay(growth(name, args))
		if f.Type().IsVariadic() {
			results = f.CallSlice(args)
		} else {
			results = f.Call(args)
		}
		pay(sizeOf(results[0], maxValue))
		return results
	}).Interface()
}

// sizeOf stops counting once it is over limit, so a mapping may hold itself.
func sizeOf(v reflect.Value, limit int) (size int) {
	switch v.Kind() {
	case reflect.Interface:
		return sizeOf(v.Elem(), limit)
	case reflect.String:
		return v.Len()
	case reflect.Slice, reflect.Map:
		for key, item := range v.Seq2() {
			if size += itemCost + sizeOf(key, limit); size > limit {
				break
			}
			size += sizeOf(item, limit-size)
		}
	}
	return size
}

// growth bounds the result of the functions that can make far more than they take.
func growth(name string, args []reflect.Value) int {
	count := func() int { return int(min(max(args[0].Int(), -maxValue), maxValue+1)) }
	switch name {
	case "repeat":
		return max(count(), 0) * args[1].Len()
	case "indent", "nindent":
		return max(count(), 0) * (strings.Count(args[1].String(), "\n") + 1)
	case "until":
		return max(count(), -count()) * itemCost
	case "untilStep":
		return rangeGrowth([]int{int(args[0].Int()), int(args[2].Int()), int(args[1].Int())})
	case "seq":
		return rangeGrowth(args[0].Interface().([]int)) //nolint:forcetypeassert // it is variadic
	case "replace":
		return strings.Count(args[2].String(), args[0].String()) * args[1].Len()
	case "regexReplaceAll", "regexReplaceAllLiteral":
		return regexpGrowth(args[0].String(), args[1].String(), args[2].String())
	case "join":
		if list := args[1].Elem(); list.Kind() == reflect.Slice {
			return list.Len() * args[0].Len()
		}
	case "printf":
		return printfGrowth(args[0].String(), args[1])
	}
	return 0
}

// rangeGrowth takes END, START END, or START STEP END.
func rangeGrowth(numbers []int) int {
	const largest = 1 << 30 // so that no step overflows
	if slices.ContainsFunc(numbers, func(n int) bool { return n >= largest || n <= -largest }) {
		return maxValue + 1
	}
	start, step, end := 0, 1, 0
	switch len(numbers) {
	case 1:
		end = numbers[0]
	case 2:
		start, end = numbers[0], numbers[1]
	case 3:
		start, step, end = numbers[0], numbers[1], numbers[2]
	}
	return min(max(end-start, start-end)/max(step, -step, 1), maxValue) * itemCost
}

func regexpGrowth(pattern, text, replacement string) int {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return 0 // the function itself fails
	}
	return len(compiled.FindAllStringIndex(text, -1))*len(replacement) + strings.Count(replacement, "$")*len(text)
}

// printfGrowth counts what widths and repeated arguments add. Any number in the
// format's verbs is taken for a width.
func printfGrowth(format string, args reflect.Value) int {
	const widest = 1e6 // fmt's own limit
	size, padding := sizeOf(args, maxValue), 0
	for _, verb := range strings.Split(format, "%")[1:] {
		verb = verb[:len(verb)-len(strings.TrimLeft(verb, "0123456789+-# .[]*"))]
		padding += strings.Count(verb, "*") * widest
		for _, digits := range strings.FieldsFunc(verb, func(r rune) bool { return r < '0' || r > '9' }) {
			width, _ := strconv.Atoi(digits) // the largest int if it is too long
			padding += min(width, widest)
		}
	}
	items := 1 // a width applies to each item of a list
	for _, arg := range args.Seq2() {
		if arg = arg.Elem(); arg.Kind() == reflect.Slice || arg.Kind() == reflect.Map {
			items = size / itemCost
		}
	}
	return min(padding, maxValue+1)*items + strings.Count(format, "[")*size
}
