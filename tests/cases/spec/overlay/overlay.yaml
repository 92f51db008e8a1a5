overlay: 1.0.0
actions:
  - target: $
    update: { components: { schemas: { Size: { type: integer } } } }
  - target: $.paths.*[?@['x-internal']]
    remove: true
  - target: $.paths['/b']
    remove: true
