services:
  web:
    image: nginx:1.25.3
    environment:
      REDIS_URL: redis://:{{secret:password:43}}@cache:6379/0
      SMTP_PASS: {{secret:password:44}}
      SESSION_SECRET: {{secret:opaque:45}}
      TOKEN_TTL: 3600
      DEPLOY: {{secret:aws:46}}
    labels:
      maintainer: Kendra King
      oncall: "365-801-5083"
