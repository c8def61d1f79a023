production:
  email_delivery:
    delivery_method: :smtp
    smtp_settings:
      address: mail
      port: 1025
