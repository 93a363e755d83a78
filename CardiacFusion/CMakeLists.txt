# This module also carries the library, and what the modules share.
cardiacmotion_add_module(CardiacFusion CardiacMotionSlicer cardiacmotion)
