Attribute VB_Name = "ThisWorkbook"
' Listens to Excel. No failure here may interrupt the user, whose workbook may have nothing to do with xlfuncs.
Option Explicit

Private WithEvents host As Application
Private described As Boolean
Private deferred As New Collection  ' The full name of each workbook that is reconnected when it is next activated.

Private Sub Workbook_Open()
    Dim book As Object
    Set host = Application
    For Each book In Application.Workbooks
        Reconnect book
    Next
    If Not ActiveWorkbook Is Nothing Then DescribeOnce
End Sub

' While a workbook is leaving Protected View, calls on it fail until it has been activated.
Private Sub host_WorkbookOpen(ByVal book As Workbook)
    On Error Resume Next  ' It may be deferred already.
    If Application.ProtectedViewWindows.Count > 0 Then
        deferred.Add True, book.FullName
    Else
        Reconnect book
    End If
End Sub

Private Sub host_WorkbookActivate(ByVal book As Workbook)
    If WasDeferred(book) Then Reconnect book
    DescribeOnce
End Sub

' True once for each deferred workbook. A Collection cannot be asked whether it has a key.
Private Function WasDeferred(ByVal book As Object) As Boolean
    On Error GoTo absent
    deferred.Remove book.FullName
    WasDeferred = True
absent:
End Function

Private Sub Reconnect(ByVal book As Object)
    Dim links As New XlfuncsLinks
    On Error GoTo failed
    If book.IsAddin Then Exit Sub
    links.Reconnect book, False
    If links.Failures > 0 Then XlfuncsSay links.Report()
    Exit Sub
failed:
    XlfuncsSay "xlfuncs could not reconnect its formulas. " & Err.Description
End Sub

Private Sub host_SheetSelectionChange(ByVal sheet As Object, ByVal target As Range)
    On Error Resume Next
    XlfuncsSay XlfuncsReason(ActiveCell)
End Sub

Private Sub host_SheetDeactivate(ByVal sheet As Object)
    XlfuncsSay ""
End Sub

' Excel refuses MacroOptions until a workbook is showing, so a failure is tried again with the next one.
Private Sub DescribeOnce()
    If described Then Exit Sub
    On Error Resume Next
    XlfuncsDescribe
    described = (Err.Number = 0)
    ThisWorkbook.Saved = True
End Sub
