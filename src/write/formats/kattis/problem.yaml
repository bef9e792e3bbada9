name: Dungeon Game
uuid: @UUID@
# Put your own licence and name here.
license: permission
rights_owner: The problem setter
