format: 2
id: aaaaaaaaaaaa
