from ractgraph.cli import main

main()
