domain: staging.shop.example.com
