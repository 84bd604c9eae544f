format: 2
id: ckjloylvsbq3
