domain: dev.shop.example.com
