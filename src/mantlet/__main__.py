from mantlet.cli.main import main

main()
