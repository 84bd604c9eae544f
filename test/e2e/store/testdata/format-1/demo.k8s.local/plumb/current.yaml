format: 1
id: d5wa7enr6i67
