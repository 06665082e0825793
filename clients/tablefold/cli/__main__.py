from tablefold.cli import main

main()
