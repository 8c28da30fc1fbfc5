// Never committed: the transaction holds this uid's lock until it ends or its client dies.
MERGE (:Ractgraph:Meta {uid: '#writer'})
