domain: dev.shop.example.com
logLevel: debug
