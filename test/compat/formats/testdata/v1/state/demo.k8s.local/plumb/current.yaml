format: 1
id: 3xqqtene4yat
