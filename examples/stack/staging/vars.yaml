domain: staging.shop.example.com
logLevel: info
