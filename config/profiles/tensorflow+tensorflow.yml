names: [tensorflow, tf]
