package spec

import (
	"errors"
	"regexp"
	"strconv"
	"time"
)

const day = 24 * time.Hour

// duration is a length of time such as 90d.
func duration() shape[time.Duration] {
	return parsed(func(s string, into *time.Duration) (err error) {
		*into, err = ParseDuration(s)
		return err
	})
}

// ParseDuration reads Go's durations, and before them years of 365 days and days,
// as in 90d, 1y and 1d12h.
func ParseDuration(s string) (time.Duration, error) {
	const longest = 100 * 365 * day
	parts := regexp.MustCompile(`^(?:(\d{1,3})y)?(?:(\d{1,5})d)?(\d.*)?$`).FindStringSubmatch(s)
	if parts != nil {
		years, _ := strconv.Atoi(parts[1]) // 0 if it is left out
		days, _ := strconv.Atoi(parts[2])
		days += 365 * years
		rest, err := time.ParseDuration("0s" + parts[3])
		if total := time.Duration(days)*day + rest; err == nil && days <= int(longest/day) && time.Second <= total && total <= longest {
			return total, nil
		}
	}
	return 0, errors.New("not a duration from a second to 100 years; write a number and a unit, such as 90d, 12h or 1y")
}
