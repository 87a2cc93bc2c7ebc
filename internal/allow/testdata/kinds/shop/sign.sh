echo "$K"
