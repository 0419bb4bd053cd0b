"""The mathematics run over whole collections (any mapping from id to item) on threads or a cluster."""
