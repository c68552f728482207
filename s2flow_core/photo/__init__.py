"""Reading and writing photos and masks, and finding the faces in them."""
